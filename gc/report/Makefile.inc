libcollector_la_SOURCES += \
	gc/report/events.c \
	gc/report/fields.h \
	gc/report/gclog.c \
	gc/report/json.c \
	gc/report/output.c \
	gc/report/output.h \
	gc/report/report.c \
	gc/report/report.h \
	gc/report/summary.c \
	gc/report/writers.h
