bin_PROGRAMS += vlhgc-view
VIEW_READER = \
	examples/view/json.c \
	examples/view/json.h \
	examples/view/log.c \
	examples/view/log.h \
	examples/view/pack.c \
	examples/view/pack.h
vlhgc_view_SOURCES = examples/view/main.c $(VIEW_READER)
nodist_vlhgc_view_SOURCES = view-page.c

# In the order that `embed` takes them. main.js runs the others, and so comes last.
VIEW_PAGE = \
	examples/view/page/page.html \
	examples/view/page/style.css \
	docs/statistics.md \
	examples/view/page/unpack.js \
	examples/view/page/log.js \
	examples/view/page/words.js \
	examples/view/page/dom.js \
	examples/view/page/why.js \
	examples/view/page/map.js \
	examples/view/page/timeline.js \
	examples/view/page/totals.js \
	examples/view/page/panels.js \
	examples/view/page/statistics.js \
	examples/view/page/history.js \
	examples/view/page/stories.js \
	examples/view/page/objects.js \
	examples/view/page/pane.js \
	examples/view/page/main.js

view-page.c: examples/view/embed $(VIEW_PAGE)
	$(AM_V_GEN)(cd $(srcdir) && $(SHELL) examples/view/embed $(VIEW_PAGE)) >$@.tmp && mv $@.tmp $@
CLEANFILES += view-page.c
EXTRA_DIST += examples/view/embed examples/view/page
