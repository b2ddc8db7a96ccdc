# The pause makes table.h, table.o, libshapes.a and app the critical path, and earns a finding.
PAUSE = 2
CFLAGS = -O2

app: main.o libshapes.a
	$(CC) -o $@ $^

libshapes.a: table.o circle.o square.o $(EXTRA)
	ar rcs $@ $^

table.o: table.h

table.h:
	sleep $(PAUSE); echo '#define SIDES 4' > table.tmp; mv table.tmp $@

%.o: %.c
	$(CC) $(CFLAGS) -c $< -o $@

# Only the rules show this order.
second: | first
	sleep 0.2
first:
	sleep 0.1

# It names neither of its inputs.
racy.txt:
	cat table.h main.c > $@

# Its names would be markup in a page and a formula in a spreadsheet.
hostile:
	mkdir '=1+1' && cd '=1+1' && touch '<img src=x onerror=alert(1)>'
