package starlark

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/base64"
	"encoding/csv"
	"encoding/hex"
	"fmt"
	"hash"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"go.starlark.net/starlark"

	"github.com/factmill/factmill/internal/diag"
)

func krmFunctions() map[string]function {
	matcher := func(name string, fields ...[]string) function {
		return func(_ *run, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
			var resource starlark.Mapping
			wanted, places := make([]string, len(fields)), []any{&resource}
			for i := range wanted {
				places = append(places, &wanted[i])
			}
			if err := starlark.UnpackPositionalArgs(name, args, kwargs, len(places), places...); err != nil {
				return nil, err
			}
			return starlark.Bool(slices.EqualFunc(fields, wanted, func(keys []string, want string) bool { return textAt(resource, keys...) == want })), nil
		}
	}
	return map[string]function{
		"match_gvk":       matcher("match_gvk", []string{"apiVersion"}, []string{"kind"}),
		"match_name":      matcher("match_name", []string{"metadata", "name"}),
		"match_namespace": matcher("match_namespace", []string{"metadata", "namespace"}),
	}
}

func hashFunctions() map[string]function {
	functions := map[string]function{}
	for name, start := range map[string]func() hash.Hash{"md5": md5.New, "sha1": sha1.New, "sha256": sha256.New} {
		functions[name] = func(_ *run, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
			var text string
			if err := starlark.UnpackPositionalArgs(name, args, kwargs, 1, &text); err != nil {
				return nil, err
			}
			h := start()
			h.Write([]byte(text))
			return starlark.String(hex.EncodeToString(h.Sum(nil))), nil
		}
	}
	return functions
}

func base64Functions() map[string]function {
	encodings := map[string]*base64.Encoding{
		"standard": base64.StdEncoding, "standard_raw": base64.RawStdEncoding, "url": base64.URLEncoding, "url_raw": base64.RawURLEncoding,
	}
	coder := func(name string, code func(*base64.Encoding, string) ([]byte, error)) function {
		return func(_ *run, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
			data, encoding := "", "standard"
			if err := starlark.UnpackArgs(name, args, kwargs, "data", &data, "encoding?", &encoding); err != nil {
				return nil, err
			}
			if encodings[encoding] == nil {
				return nil, diag.Errorf(diag.Pos{}, "base64 has no encoding %q", encoding).Suggest(encoding, slices.Sorted(maps.Keys(encodings)))
			}
			coded, err := code(encodings[encoding], data)
			return starlark.String(coded), err
		}
	}
	return map[string]function{
		"encode": coder("encode", func(e *base64.Encoding, data string) ([]byte, error) { return e.AppendEncode(nil, []byte(data)), nil }),
		"decode": coder("decode", (*base64.Encoding).DecodeString),
	}
}

func csvFunctions() map[string]function {
	return map[string]function{"read_all": readCSV, "write_all": writeCSV}
}

func readCSV(_ *run, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	var source string
	var skip, fields int
	var lazy, trim bool
	comma, comment := character(','), character(0)
	if err := starlark.UnpackArgs("read_all", args, kwargs, "source", &source, "comma?", &comma, "comment?", &comment,
		"lazy_quotes?", &lazy, "trim_leading_space?", &trim, "fields_per_record?", &fields, "skip?", &skip); err != nil {
		return nil, err
	}
	in := csv.NewReader(strings.NewReader(source))
	in.Comma, in.Comment = rune(comma), rune(comment)
	in.LazyQuotes, in.TrimLeadingSpace, in.FieldsPerRecord = lazy, trim, fields
	records, err := in.ReadAll()
	var rows []starlark.Value
	for _, record := range records[min(max(skip, 0), len(records)):] {
		rows = append(rows, starlark.NewList(tupleOf(record)))
	}
	return starlark.NewList(rows), err
}

func writeCSV(_ *run, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	var rows *starlark.List
	comma := character(',')
	if err := starlark.UnpackArgs("write_all", args, kwargs, "source", &rows, "comma?", &comma); err != nil {
		return nil, err
	}
	var records [][]string
	for row := range rows.Elements() {
		cells, ok := row.(*starlark.List)
		if !ok {
			return nil, fmt.Errorf("write_all: a row is %s, not a list", describe(row))
		}
		var record []string
		for cell := range cells.Elements() {
			text, ok := starlark.AsString(cell)
			if !ok {
				return nil, fmt.Errorf("write_all: a cell is %s, not a string", describe(cell))
			}
			record = append(record, text)
		}
		records = append(records, record)
	}
	var text strings.Builder
	out := csv.NewWriter(&text)
	out.Comma = rune(comma)
	err := out.WriteAll(records)
	return starlark.String(text.String()), err
}

// character is an argument that is a string of one character. An empty one leaves the default.
type character rune

func (c *character) Unpack(v starlark.Value) error {
	text, ok := starlark.AsString(v)
	if !ok || utf8.RuneCountInString(text) > 1 {
		return fmt.Errorf("got %s, want one character", v)
	}
	for _, r := range text {
		*c = character(r)
	}
	return nil
}

func tupleOf(texts []string) starlark.Tuple {
	tuple := make(starlark.Tuple, len(texts))
	for i, text := range texts {
		tuple[i] = starlark.String(text)
	}
	return tuple
}
