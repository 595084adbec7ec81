# Builds the example analysis module anywhere: it needs only Longpole's headers.
#   make LONGPOLE_INCLUDE=/usr/local/include
LONGPOLE_INCLUDE ?= ../../include
CFLAGS ?= -O2 -Wall -Wextra

commit_gaps.so: commit_gaps.c
	$(CC) $(CFLAGS) -shared -fPIC -I"$(LONGPOLE_INCLUDE)" -o $@ $<
