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

# One temporary name for two archives, a renamed folder, a symbolic link and a copy.
names: circle.o square.o cube.o
	ar rc tmp.a circle.o && mv tmp.a liba.a
	ar rc tmp.a square.o && mv tmp.a libb.a
	mkdir d && ar rc d/l.a cube.o && mv d final
	ln -s liba.a link.a
	cmake -E copy libb.a copy.a
	nm final/l.a link.a copy.a > names

# Its first job lasts until the file `go` is there.
held: circle.o
	perl -e 'select undef, undef, undef, 0.05 until -e "go" or time > $$^T + 300'
	$(CC) -c square.c
