command_sources += files('legend.c', 'map.c', 'point_list.c', 'tables.c')
