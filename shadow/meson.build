sources += files(
  'disc.c',
  'fit.c',
  'level.c',
  'plan.c',
  'workshop.c',
)

kernel_sources += files(
  'dark_tmpl.c',
  'exact_tmpl.c',
  'flat_tmpl.c',
  'inspect_tmpl.c',
  'lookup_tmpl.c',
  'mark_tmpl.c',
  'page_tmpl.c',
  'pcf_tmpl.c',
  'pcss_tmpl.c',
  'smooth_tmpl.c',
  'sweep_tmpl.c',
)
