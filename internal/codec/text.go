// Package codec reads and writes factmill's data formats, to and from values and YAML nodes.
//
// Readers take a file name only for positions, and accept text as people save it (see Text). Their errors are
// diagnostics.
package codec

import (
	"bytes"
	"encoding/binary"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/factmill/factmill/internal/diag"
)

const (
	byteOrderMark = "\ufeff"
	saveAsUTF8    = "save the file as UTF-8"
)

// Text returns data as UTF-8 with LF line ends and no byte order mark. It decodes UTF-16 too.
// The result shares data's memory if nothing had to be converted.
func Text(file string, data []byte) ([]byte, error) {
	if bytes.HasPrefix(data, []byte("\xff\xfe\x00\x00")) || bytes.HasPrefix(data, []byte("\x00\x00\xfe\xff")) {
		return nil, diag.Errorf(posAt(file, nil, 0), "the file is UTF-32 text").Hintf(saveAsUTF8)
	}
	if order := utf16Order(data); order != nil {
		var complete bool
		if data, complete = decodeUTF16(data, order); !complete {
			data = trimMarks(data)
			return nil, diag.Errorf(posAt(file, data, len(data)), "the text is not valid UTF-16").Hintf(saveAsUTF8)
		}
	}
	data = trimMarks(data)
	if !utf8.Valid(data) {
		offset := firstInvalid(data)
		return nil, diag.Errorf(posAt(file, data, offset), "the byte 0x%02X is not valid UTF-8", data[offset]).
			Hintf(saveAsUTF8)
	}
	if bytes.Contains(data, []byte("\r\n")) {
		data = bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
	}
	return data, nil
}

// Lines is Text for formats made of lines, where a file may also end them all with CR alone.
func Lines(file string, data []byte) ([]byte, error) {
	text, err := Text(file, data)
	if bytes.IndexByte(text, '\n') < 0 {
		text = bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
	}
	return text, err
}

func trimMarks(data []byte) []byte {
	for bytes.HasPrefix(data, []byte(byteOrderMark)) {
		data = data[len(byteOrderMark):]
	}
	return data
}

// utf16Order recognises UTF-16 by its mark, or by the zero bytes of two Latin characters. It returns nil otherwise.
func utf16Order(data []byte) binary.ByteOrder {
	for _, order := range [...]binary.ByteOrder{binary.LittleEndian, binary.BigEndian} {
		latin := func(offset int) bool {
			unit := order.Uint16(data[offset:])
			return unit > 0 && unit <= 0xff
		}
		if len(data) >= 2 && order.Uint16(data) == 0xfeff || len(data) >= 4 && latin(0) && latin(2) {
			return order
		}
	}
	return nil
}

// decodeUTF16 returns the text up to the first fault, and whether that is all of it.
func decodeUTF16(data []byte, order binary.ByteOrder) (text []byte, complete bool) {
	text = make([]byte, 0, len(data)/2)
	for ; len(data) >= 2; data = data[2:] {
		r := rune(order.Uint16(data))
		if utf16.IsSurrogate(r) {
			if len(data) < 4 {
				return text, false
			}
			data = data[2:]
			if r = utf16.DecodeRune(r, rune(order.Uint16(data))); r == utf8.RuneError {
				return text, false
			}
		}
		text = utf8.AppendRune(text, r)
	}
	return text, len(data) == 0
}

func firstInvalid(data []byte) int {
	offset := 0
	for {
		r, size := utf8.DecodeRune(data[offset:])
		if r == utf8.RuneError && size <= 1 {
			return offset
		}
		offset += size
	}
}
