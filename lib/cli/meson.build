msdag_command = executable('msdag',
  'command.c', 'doctor.c', 'gantt.c', 'main.c', 'ops.c', 'plan.c', 'plan-dot.c', 'plan-json.c', 'plan-stages.c',
  'plan-text.c', 'print.c', 'print-json.c', 'simulate.c',
  dependencies: msdag_dep, install: true)
install_man('msdag.1')
