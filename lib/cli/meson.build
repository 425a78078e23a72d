msdag_command = executable('msdag',
  'command.c', 'doctor.c', 'gantt.c', 'main.c', 'ops.c', 'plan.c', 'plan_dot.c', 'plan_json.c', 'plan_text.c',
  'print.c', 'simulate.c',
  dependencies: msdag_dep, install: true)
install_man('msdag.1')
