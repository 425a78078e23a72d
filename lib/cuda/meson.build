# Only headers are needed. They are looked for under $CUDA_HOME, beside nvcc, in /usr/local/cuda and
# on the compiler's own path.
cuda_found = false
cuda_include_args = []
if not get_option('cuda').disabled()
  toolkits = [run_command('sh', '-c', 'printf %s "${CUDA_HOME:-$CUDA_PATH}"', check: true).stdout()]
  nvcc = find_program('nvcc', required: false)
  if nvcc.found()
    toolkits += import('fs').parent(import('fs').parent(nvcc.full_path()))
  endif
  foreach toolkit : toolkits + ['/usr/local/cuda']
    if cuda_include_args == [] and toolkit not in ['', '/', '/usr']
      if import('fs').is_file(toolkit / 'include/nvrtc.h')
        cuda_include_args = ['-idirafter', toolkit / 'include']
      endif
    endif
  endforeach
  cuda_found = cc.compiles('''
    #include <cuda.h>
    #include <nvrtc.h>
    _Static_assert (CUDA_VERSION >= 12000, "");''',
    args: cuda_include_args, name: 'headers of CUDA 12 or later')
endif
get_option('cuda').require(cuda_found,
  error_message: 'cuda.h and nvrtc.h of CUDA 12 or later were not found; set CUDA_HOME')

if cuda_found
  lib_sources += files('compiler.c', 'device.c', 'driver.c', 'fft.c', 'headers.c', 'launch.c',
    'library.c', 'recording.c', 'stream.c')
  lib_args += cuda_include_args
  foreach macro, header : {'HAVE_CUFFT': 'cufft.h', 'HAVE_NVTX': 'nvtx3/nvToolsExt.h'}
    if cc.check_header(header, args: cuda_include_args)
      lib_args += '-D' + macro
    endif
  endforeach
else
  lib_sources += files('absent.c')
endif
