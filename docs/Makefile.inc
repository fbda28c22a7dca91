# The man pages, and the manual as it stands in the source, so that its own links work.

dist_man_MANS = \
	docs/man/vlhgc-bench.1 \
	docs/man/vlhgc-lox.1 \
	docs/man/vlhgc-scheme.1 \
	docs/man/vlhgc-select.1 \
	docs/man/vlhgc-view.1 \
	docs/man/vlhgc.3

LIST_MANUAL = cd $(srcdir) && find README.md LICENSE docs -type f ! -path 'docs/man/*' ! -name '*.inc'

install-data-local:
	for file in `$(LIST_MANUAL)`; do \
	    $(MKDIR_P) "$(DESTDIR)$(docdir)/`dirname $$file`" && \
	    $(INSTALL_DATA) $(srcdir)/$$file "$(DESTDIR)$(docdir)/$$file" || exit; \
	done

uninstall-local:
	for file in `$(LIST_MANUAL)`; do rm -f "$(DESTDIR)$(docdir)/$$file"; done
