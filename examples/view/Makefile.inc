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

# What the playground shares. A script comes after those whose constants it uses when it is loaded.
VIEW_PARTS = \
	examples/view/page/viewer.html \
	examples/view/page/style.css \
	docs/statistics.md \
	examples/view/page/unpack.js \
	examples/view/page/history.js \
	examples/view/page/log.js \
	examples/view/page/words.js \
	examples/view/page/why.js \
	examples/view/page/outcome.js \
	examples/view/page/synopsis.js \
	examples/view/page/stories.js \
	examples/view/page/store-story.js \
	examples/view/page/dom.js \
	examples/view/page/theme.js \
	examples/view/page/map.js \
	examples/view/page/timeline.js \
	examples/view/page/totals.js \
	examples/view/page/panels.js \
	examples/view/page/statistics.js \
	examples/view/page/close-up.js \
	examples/view/page/objects.js \
	examples/view/page/pane.js \
	examples/view/page/keys.js \
	examples/view/page/viewer.js
VIEW_PAGE = examples/view/page/page.html $(VIEW_PARTS) examples/view/page/main.js

view-page.c: examples/view/assemble $(VIEW_PAGE)
	$(AM_V_GEN)(cd $(srcdir) && $(SHELL) examples/view/assemble $(VIEW_PAGE)) >$@.html && { \
	    echo 'const unsigned char view_page[] = {' && \
	    od -An -v -tu1 $@.html | sed 's/[0-9][0-9]*/&,/g' && \
	    echo '0};'; } >$@.tmp && mv $@.tmp $@ && rm $@.html
CLEANFILES += view-page.c
EXTRA_DIST += examples/view/assemble examples/view/page
