foreach part : ['common', 'scoring', 'replay', 'experiment', 'lab']
  if import('fs').exists(part / 'meson.build')
    subdir(part)
  endif
endforeach
