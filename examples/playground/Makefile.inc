# The playground: one page with the viewer, and the interpreters and lessons as WebAssembly.
# `./quickstart playground` makes playground.html in a build for that target.

EXTRA_DIST += \
	examples/playground/bridge.c \
	examples/playground/bridge.js \
	examples/playground/lessons.c \
	examples/playground/page \
	examples/playground/survivors.lox \
	examples/playground/worker.js

if SYSTEM_WASM
PLAYGROUND_LESSONS = ageing barrier choosing abort overflow marking mistakes contest

# A script comes after those whose constants it uses when it is loaded.
PLAYGROUND_PAGE = \
	examples/playground/page/playground.html \
	$(VIEW_PARTS) \
	examples/playground/page/playground.css \
	examples/playground/page/files.js \
	examples/playground/page/log-reader.js \
	examples/playground/page/runner.js \
	examples/playground/page/samples.js \
	examples/playground/page/shelf.js \
	examples/playground/page/editor.js \
	examples/playground/page/options.js \
	examples/playground/page/contest.js \
	examples/playground/page/link.js \
	examples/playground/page/markdown.js \
	examples/playground/page/lessons.js \
	examples/playground/page/output.js \
	examples/playground/page/stage.js \
	examples/playground/page/bench.js \
	examples/playground/page/main.js
PLAYGROUND_TEXTS = \
	$(srcdir)/docs/lessons/[0-9]*.md \
	$(srcdir)/examples/lessons/*.c \
	$(srcdir)/examples/lox/samples/*.lox \
	$(srcdir)/examples/playground/survivors.lox \
	$(srcdir)/examples/scheme/bench/*.scm
PLAYGROUND_MODULES = playground/lox.js playground/scheme.js playground/lessons.js

# Each makes a script that defines createProgram, and a .wasm beside it. worker.js is their host.
# This linker fetches no member of an archive for a wrapped name, unless --undefined asks.
PLAYGROUND_BRIDGE = examples/playground/bridge.c examples/playground/bridge.js
PLAYGROUND_LINK = $(MKDIR_P) playground && $(COMPILE) $(LDFLAGS) -o $@ \
	$(srcdir)/examples/playground/bridge.c --js-library $(srcdir)/examples/playground/bridge.js \
	-Wl,--wrap=vlhgc_heap_new,--wrap=vlhgc_set_policy,--undefined=vlhgc_set_policy \
	-sALLOW_MEMORY_GROWTH -sINITIAL_HEAP=1MB -sMAXIMUM_MEMORY=4GB -sSTACK_SIZE=8MB -sEXIT_RUNTIME \
	-sMODULARIZE -sEXPORT_NAME=createProgram -sENVIRONMENT=worker -sFORCE_FILESYSTEM \
	-sEXPORTED_RUNTIME_METHODS=ENV,FS,TTY
PLAYGROUND_COLLECTOR = .libs/libcollector.a

playground/lox.js: $(vlhgc_lox_OBJECTS) $(PLAYGROUND_BRIDGE) libcollector.la
	$(AM_V_GEN)$(PLAYGROUND_LINK) $(vlhgc_lox_OBJECTS) $(PLAYGROUND_COLLECTOR)

playground/scheme.js: $(vlhgc_scheme_OBJECTS) $(PLAYGROUND_BRIDGE) libcollector.la
	$(AM_V_GEN)$(PLAYGROUND_LINK) $(vlhgc_scheme_OBJECTS) $(PLAYGROUND_COLLECTOR)

playground/lessons.js: $(srcdir)/examples/playground/lessons.c $(srcdir)/examples/lessons/*.[ch] \
		$(PLAYGROUND_BRIDGE) libcollector.la
	$(AM_V_at)$(MKDIR_P) playground && \
	for name in $(PLAYGROUND_LESSONS) lesson my_policy; do \
	    $(COMPILE) -Dmain=$${name}_main -c -o playground/$$name.o \
	        $(srcdir)/examples/lessons/$$name.c || exit; \
	done
	$(AM_V_GEN)$(PLAYGROUND_LINK) $(srcdir)/examples/playground/lessons.c playground/*.o \
	    $(PLAYGROUND_COLLECTOR)

playground.html: examples/view/assemble $(PLAYGROUND_PAGE) $(PLAYGROUND_TEXTS) \
		$(PLAYGROUND_MODULES) examples/playground/worker.js
	$(AM_V_at)for script in $(PLAYGROUND_MODULES); do \
	    cat $$script $(srcdir)/examples/playground/worker.js | gzip -9n >$$script.gz && \
	    gzip -9n <$${script%.js}.wasm >$${script%.js}.wasm.gz || exit; \
	done
	$(AM_V_GEN)$(SHELL) $(srcdir)/examples/view/assemble \
	    $$(for file in $(PLAYGROUND_PAGE); do echo $(srcdir)/$$file; done) \
	    $(PLAYGROUND_TEXTS) playground/*.gz >$@.tmp && mv $@.tmp $@

CLEANFILES += playground.html playground/*
endif
