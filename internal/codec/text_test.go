package codec

import (
	"testing"

	"github.com/factmill/factmill/internal/diag"
)

func TestText(t *testing.T) {
	for input, want := range map[string]string{
		"":                              "",
		"\ufeffa\r\nb\rc":               "a\nb\rc",
		"\xff\xfe\xe9\x00\r\x00\n\x00":  "é\n",
		"\xfe\xff\x00a\xd8\x3d\xde\x00": "a😀",
		"a\x00:\x00 \x001\x00":          "a: 1",
		"\x00a\x00b":                    "ab",
		"\xff\xfe\xff\xfea\x00\xfd\xff": "a\ufffd",
	} {
		if got, err := Text("f", []byte(input)); err != nil || string(got) != want {
			t.Errorf("%q: got %q, %v, want %q", input, got, err, want)
		}
	}
	for input, want := range map[string]string{
		"a\r\né\xe9":                    "2:2 error: the byte 0xE9 is not valid UTF-8",
		"\xff\xfea\x00b":                "1:2 error: the text is not valid UTF-16",
		"\xff\xfe\n\x00\x3d\xd8a\x00":   "2:1 error: the text is not valid UTF-16",
		"\xff\xfe\x00\x00a\x00\x00\x00": "1:1 error: the file is UTF-32",
	} {
		_, err := Text("f", []byte(input))
		wantProblem(t, input, diag.From(err), want)
	}
}

func TestCleanTextIsNotCopied(t *testing.T) {
	clean := []byte("é: 1\n")
	if got, _ := Text("f", clean); &got[0] != &clean[0] {
		t.Error("the text was copied")
	}
}
