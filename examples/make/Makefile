FACTMILL ?= factmill
STAMP := build/rendered

.PHONY: render check diff clean

render: $(STAMP)

# The stamp's prerequisites come from the depfile: every file and directory that the last render read.
$(STAMP): Makefile
	$(FACTMILL) render --depfile $@.d --depfile-target $@
	@touch $@

-include $(STAMP).d

# Fails if out/ is not what a render would write.
check:
	$(FACTMILL) render --check

# Shows what a render would change or, with SINCE=main, what differs from that commit.
diff:
	$(FACTMILL) diff$(if $(SINCE), --since $(SINCE))

clean:
	rm -rf build
