package cache

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"

	"github.com/factmill/factmill/internal/diag"
)

// Digest is the first half of a SHA-256.
type Digest = [16]byte

// Sum returns the digest of data.
func Sum(data []byte) Digest {
	sum := sha256.Sum256(data)
	return Digest(sum[:])
}

// Read is one thing that was looked at, and a digest of what was seen. Kind is a tree.Question or an expr.Aspect.
type Read struct {
	Kind    byte
	Subject string
	Digest  Digest
}

// Entry is what is remembered of one target.
type Entry struct {
	// Fingerprint covers the project files and the target itself. It is zero unless Variants is the whole target.
	Fingerprint Digest
	// Reads holds every file and fleet() call that the target depends on, and Warnings what evaluating it gave.
	Reads    []Read
	Warnings diag.List
	Variants []Variant
}

// Variant says: these steps, with these reads, gave this output. That stays true, whatever changes.
type Variant struct {
	App, Dir string
	// Steps covers the package's place, and the text of the app's and the project's steps.
	Steps            Digest
	Reads            []Read
	Contents, Stamps Digest // an output.Receipt
}

// Variant returns the record for an app, or nil. The entry may be nil.
func (e *Entry) Variant(app string, likelyAt int) *Variant {
	if e == nil {
		return nil
	}
	for i := range e.Variants {
		if v := &e.Variants[(likelyAt+i)%len(e.Variants)]; v.App == app {
			return v
		}
	}
	return nil
}

// encode writes a checksum, a table of distinct reads, and then the entry with its reads as numbers. The format has
// no version of its own, because an entry is only ever read by the build that wrote it.
func (e *Entry) encode() []byte {
	w := writer{numbers: map[Read]int{}}
	w.body = append(w.body, e.Fingerprint[:]...)
	w.reads(e.Reads)
	var warnings []byte
	if len(e.Warnings) > 0 {
		warnings, _ = json.Marshal(e.Warnings) // strings and numbers only, so it cannot fail
	}
	w.body = appendText(w.body, string(warnings))
	w.body = binary.AppendUvarint(w.body, uint64(len(e.Variants)))
	for _, v := range e.Variants {
		w.body = appendText(appendText(w.body, v.App), v.Dir)
		w.body = append(append(append(w.body, v.Steps[:]...), v.Contents[:]...), v.Stamps[:]...)
		w.reads(v.Reads)
	}
	data := binary.AppendUvarint(make([]byte, len(Digest{}), 32+len(w.table)+len(w.body)), uint64(len(w.numbers)))
	data = append(append(data, w.table...), w.body...)
	sum := Sum(data[len(Digest{}):])
	copy(data, sum[:])
	return data
}

type writer struct {
	table, body []byte
	numbers     map[Read]int
	// listedIn holds, for each read, the last list it was written to, so that no list repeats one.
	listedIn []int
	lists    int
}

// reads writes each read's number plus one, and then a zero.
func (w *writer) reads(reads []Read) {
	w.lists++
	for _, read := range reads {
		number, known := w.numbers[read]
		if !known {
			number = len(w.numbers)
			w.numbers[read], w.listedIn = number, append(w.listedIn, 0)
			w.table = append(appendText(append(w.table, read.Kind), read.Subject), read.Digest[:]...)
		}
		if w.listedIn[number] != w.lists {
			w.listedIn[number], w.body = w.lists, binary.AppendUvarint(w.body, uint64(number+1))
		}
	}
	w.body = append(w.body, 0)
}

func appendText(to []byte, text string) []byte {
	return append(binary.AppendUvarint(to, uint64(len(text))), text...)
}

// decode returns nil for data that is damaged.
func decode(data []byte) *Entry {
	const header = len(Digest{})
	if len(data) < header || Digest(data) != Sum(data[header:]) {
		return nil
	}
	r := reader{rest: string(data[header:])}
	r.table = make([]Read, r.count())
	for i := range r.table {
		r.table[i] = Read{Kind: r.take(1)[0], Subject: r.text(), Digest: r.digest()}
	}
	e := &Entry{Fingerprint: r.digest(), Reads: r.reads()}
	if warnings := r.text(); warnings != "" && json.Unmarshal([]byte(warnings), &e.Warnings) != nil {
		return nil
	}
	e.Variants = make([]Variant, r.count())
	for i := range e.Variants {
		e.Variants[i] = Variant{App: r.text(), Dir: r.text(), Steps: r.digest(), Contents: r.digest(), Stamps: r.digest(), Reads: r.reads()}
	}
	if r.short || r.rest != "" {
		return nil
	}
	return e
}

// reader gives zeros once the data has run out.
type reader struct {
	rest    string
	table   []Read
	scratch []Read
	short   bool
}

func (r *reader) take(n int) string {
	if n > len(r.rest) {
		r.short, r.rest = true, ""
		return string(make([]byte, n))
	}
	taken := r.rest[:n]
	r.rest = r.rest[n:]
	return taken
}

func (r *reader) number() (n uint64) {
	for shift := 0; ; shift += 7 {
		b := r.take(1)[0]
		if n |= uint64(b&0x7f) << shift; b < 0x80 {
			return n
		}
	}
}

// count reads a number of things that each take a byte or more.
func (r *reader) count() int { return int(min(r.number(), uint64(len(r.rest)))) }

func (r *reader) text() string { return r.take(r.count()) }

func (r *reader) digest() (d Digest) {
	copy(d[:], r.take(len(d)))
	return d
}

func (r *reader) reads() []Read {
	r.scratch = r.scratch[:0]
	for number := r.number(); number != 0; number = r.number() {
		if number > uint64(len(r.table)) {
			r.short = true
			break
		}
		r.scratch = append(r.scratch, r.table[number-1])
	}
	return append([]Read(nil), r.scratch...)
}
