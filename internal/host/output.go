package host

import (
	"bytes"
	"strings"
)

const (
	// maxLine bounds the memory for a program that never ends its line.
	maxLine = 1 << 20
	// maxHandshake leaves room for a certificate, and stays under go-plugin's limit on a line.
	maxHandshake = 16 << 10
	quotedLines  = 10
	quotedWidth  = 300
)

// lineWriter hands on whole lines, so that no secret is cut in two before it is scrubbed.
type lineWriter struct {
	line    func(string)
	pending []byte
}

func (w *lineWriter) Write(data []byte) (int, error) {
	for part := range bytes.Lines(data) {
		if w.pending = append(w.pending, part...); part[len(part)-1] == '\n' || len(w.pending) > maxLine {
			w.flush()
		}
	}
	return len(data), nil
}

func (w *lineWriter) flush() {
	if line := strings.TrimRight(string(w.pending), "\r\n"); line != "" {
		w.line(line)
	}
	w.pending = w.pending[:0]
}

// tail keeps a program's last lines. The cause of a Go crash comes before its long trace, so that line is kept too.
type tail struct {
	lines []string
	cause int // how many of the first lines stay
}

func (t *tail) add(line string) {
	if strings.HasPrefix(line, "panic: ") || strings.HasPrefix(line, "fatal error: ") {
		t.lines, t.cause = t.lines[:0], 1
	}
	if len(t.lines) == quotedLines {
		t.lines = append(t.lines[:t.cause], t.lines[t.cause+1:]...)
	}
	t.lines = append(t.lines, line)
}

func clip(line string) string {
	if len(line) > quotedWidth {
		line = line[:quotedWidth] + "…"
	}
	return strings.ToValidUTF8(line, "")
}
