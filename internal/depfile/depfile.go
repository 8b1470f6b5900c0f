// Package depfile writes a build rule in the syntax that GNU make and ninja share.
package depfile

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
	"unicode"
)

// CanName reports whether a path can be spelled so that make and ninja both read it back.
func CanName(path string) bool {
	path = filepath.ToSlash(path)
	return path != "" && path[0] != '~' && !strings.ContainsAny(path, `=;%*?|\`) &&
		!strings.ContainsAny(path[len(path)-1:], "):& ") && !strings.ContainsFunc(path, unicode.IsControl)
}

// Format returns the rule by which target depends on inputs, all of which must satisfy CanName.
// Each input also gets an empty rule, so that make takes its deletion as a change and not as an error.
func Format(target string, inputs []string) []byte {
	escaper := strings.NewReplacer(" ", `\ `, "#", `\#`, ":", `\:`, "$", "$$")
	rule := fmt.Appendf(nil, "%s:", escaper.Replace(filepath.ToSlash(target)))
	var empty []byte
	for _, input := range inputs {
		name := escaper.Replace(filepath.ToSlash(input))
		rule, empty = fmt.Appendf(rule, " \\\n  %s", name), fmt.Appendf(empty, "%s:\n", name)
	}
	return append(append(rule, "\n\n"...), empty...)
}

// Write replaces the file in one step, and leaves it no older than the directory that holds it.
func Write(file string, data []byte) error {
	dir := filepath.Dir(file)
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	staged := fmt.Sprintf("%s.%d~", file, os.Getpid())
	err := os.WriteFile(staged, data, 0o666)
	if err == nil {
		err = os.Rename(staged, file)
	}
	if err != nil {
		_ = os.Remove(staged) // it may never have been made
		return err
	}
	// The rename changed the directory, which may be an input. Its time is used because the file system's clock
	// can lag behind ours, and a stamp from the future would hide the next edit.
	info, err := os.Stat(dir)
	if err != nil {
		return err
	}
	return os.Chtimes(file, time.Time{}, info.ModTime())
}

// Remove deletes the file, if there is one.
func Remove(file string) error {
	if err := os.Remove(file); !errors.Is(err, os.ErrNotExist) {
		return err
	}
	return nil
}
