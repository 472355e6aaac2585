# Each folder lists its Check programs in `suites`, and in `suite_helpers` any
# sources that they share. Programs test through the shared library, but those
# named allocation* or internal* link its objects and see its private headers.
suites = {}
suite_helpers = {}
foreach module : [
  'core',
  'job',
  'jsdl',
  'forecast',
  'evolve',
  'trace',
  'workload',
  'policy',
  'profile',
  'wait',
  'scoring',
  'advice',
  'tracking',
  'bid',
  'valuation',
  'plan',
  'steering',
  'market',
  'replay',
  'experiment',
  'lab',
  'state',
]
  subdir(module)
endforeach

test_env = environment({
  'CK_DEFAULT_TIMEOUT': '300',
  'PYTHONDONTWRITEBYTECODE': '1',
  'QBID_FIXTURES': meson.current_source_dir() / 'fixtures',
})
if have_command
  test_env.set('QBID', qbid_command.full_path())
endif
test_headers = include_directories('.')
python = find_program('python3')

# Check's macros are not pedantic C, and pass a spare argument to a format.
test_args = cc.get_supported_arguments('-Wno-format-extra-args', '-Wno-gnu-zero-variadic-macro-arguments')
support = static_library(
  'support',
  'support/main.c',
  'support/files.c',
  include_directories: [public_headers, test_headers],
  c_args: test_args,
  dependencies: check,
)
through_shared_library = declare_dependency(link_with: support, dependencies: [qbid_dep, check, library_dependencies])
from_inside = declare_dependency(
  sources: files('support/allocation.c'),
  link_with: support,
  link_args: '-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=aligned_alloc,--wrap=free',
  include_directories: [public_headers, private_headers],
  dependencies: [check, library_dependencies],
)

foreach module, programs : suites
  foreach name : programs
    inside = name.startswith('allocation') or name.startswith('internal')
    program = executable(
      module + '-' + name,
      module / name + '.c',
      suite_helpers.get(module, []),
      objects: inside ? libqbid.extract_all_objects(recursive: true) : [],
      c_args: test_args,
      include_directories: test_headers,
      dependencies: inside ? from_inside : through_shared_library,
    )
    test(name, program, suite: [module, 'unit'], env: test_env, timeout: 900)
  endforeach
endforeach

foreach name, example : small_examples
  test(name, example, suite: 'examples', timeout: 300)
endforeach

subdir('abi')
subdir('fuzz')
subdir('bench')
if have_command
  subdir('command')
  subdir('python')
  subdir('slurm')
endif
