library_sources += files(
  'bound.c',
  'context.c',
  'history.c',
  'learner.c',
  'neural.c',
  'readout.c',
  'state.c',
)

# The vector code is built once for each instruction set.
kernel_flags = {'portable': []}
if host_machine.cpu_family() == 'x86_64'
  kernel_flags += {
    'avx2': ['-DQB_NEURAL_AVX2', '-mavx2'],
    'avx512': ['-DQB_NEURAL_AVX512', '-mavx512f', '-mavx512bw', '-mavx512dq', '-mavx512vl'],
  }
endif

# Worth a few percent here; a packager's own flags are left alone.
kernel_tuning = get_option('optimization') == '2' ? ['-O3'] : []

foreach name, flags : kernel_flags
  kernel = static_library(
    'neural-' + name,
    'kernel/choose.c',
    'kernel/compare.c',
    'kernel/forward.c',
    'kernel/spread.c',
    'kernel/train.c',
    c_args: flags + kernel_tuning,
    include_directories: [public_headers, private_headers],
    gnu_symbol_visibility: 'hidden',
    pic: true,
  )
  library_objects += kernel.extract_all_objects(recursive: false)
endforeach
