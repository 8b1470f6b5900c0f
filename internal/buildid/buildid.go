// Package buildid tells one build of a program from another, without reading all of a large one.
package buildid

import (
	"bytes"
	"crypto/sha256"
	"io"
	"os"
)

// Of returns a digest that changes whenever a file does. Go's linker puts a hash of a program's content near its
// start, so that part is enough. For any other file it is the SHA-256 of the whole.
func Of(name string) (digest [sha256.Size]byte, _ error) {
	file, err := os.Open(name)
	if err != nil {
		return digest, err
	}
	defer func() { _ = file.Close() }()
	head, err := io.ReadAll(io.LimitReader(file, 64<<10))
	sum := sha256.New()
	sum.Write(head)
	if err == nil && !hasBuildID(head) {
		_, err = io.Copy(sum, file)
	}
	return [sha256.Size]byte(sum.Sum(nil)), err
}

func hasBuildID(head []byte) bool {
	const shortest = 40
	for _, mark := range []string{"\x04\x00\x00\x00Go\x00\x00", "\xff Go build ID: \""} { // ELF, and the other formats
		if _, id, found := bytes.Cut(head, []byte(mark)); found && bytes.IndexAny(id, "\x00\"") >= shortest {
			return true
		}
	}
	return false
}
