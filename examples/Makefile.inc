bin_PROGRAMS += vlhgc-select
vlhgc_select_SOURCES = examples/select/select.c
