project(
  'libqbid',
  'c',
  version: '1.1.0',
  license: 'MIT',
  meson_version: '>= 0.61',
  default_options: [
    'c_std=c11',
    'warning_level=3',
    'buildtype=debugoptimized',
    'default_library=both',
  ],
)

cc = meson.get_compiler('c')
if cc.get_id() == 'gcc' and cc.version().version_compare('< 8')
  error('libqbid needs GCC 8 or later, or clang')
endif

# A subproject inherits its host's optimisation, which is none by default, and
# would be 25 times slower.
if meson.is_subproject() and get_option('optimization') == '0'
  add_project_arguments('-O2', language: 'c')
endif

# Fused multiply-adds would make results differ between machines.
add_project_arguments(
  '-D_GNU_SOURCE',
  '-D_FILE_OFFSET_BITS=64',
  '-ffp-contract=off',
  '-fno-math-errno',
  cc.get_supported_arguments(
    '-Wshadow',
    '-Wstrict-prototypes',
    '-Wmissing-prototypes',
    '-Wformat-security',
    '-Wundef',
    '-Wvla',
    '-Wno-missing-field-initializers',
    '-Wno-psabi',
  ),
  language: 'c',
)

libm = cc.find_library('m', required: false)
threads = dependency('threads')
libxml2 = dependency('libxml-2.0', version: '>= 2.9.7', include_type: 'system', required: get_option('jsdl'))
pcre2 = dependency('libpcre2-8', version: '>= 10.31')
zlib = dependency('zlib')
jansson = dependency('jansson', required: get_option('json'))
libcsv = cc.find_library('csv', has_headers: 'csv.h', required: get_option('csv'))

# Outside the loader's own folders, installed programs must be told the way.
library_rpath = get_option('prefix') == '/usr' ? '' : get_option('prefix') / get_option('libdir')

subdir('include')
subdir('lib')
subdir('pkgconfig')

# A project that embeds this one wants the library alone.
if not meson.is_subproject()
  subdir('examples')
  subdir('docs')
  check = dependency('check', required: get_option('tests'))
  if check.found()
    subdir('tests')
  endif
endif
