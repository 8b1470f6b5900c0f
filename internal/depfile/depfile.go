// Package depfile writes a build rule in the syntax that GNU make and ninja share.
package depfile

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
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

// format also gives each input an empty rule, so that make takes its deletion as a change and not as an error.
func format(target string, inputs []string) []byte {
	escaper := strings.NewReplacer(" ", `\ `, "#", `\#`, ":", `\:`, "$", "$$")
	rule := fmt.Appendf(nil, "%s:", escaper.Replace(filepath.ToSlash(target)))
	var empty []byte
	for _, input := range inputs {
		name := escaper.Replace(filepath.ToSlash(input))
		rule, empty = fmt.Appendf(rule, " \\\n  %s", name), fmt.Appendf(empty, "%s:\n", name)
	}
	return append(append(rule, "\n\n"...), empty...)
}

// Write saves the rule by which target depends on inputs, all of which must satisfy CanName.
func Write(file, target string, inputs []string) error {
	rule := format(target, inputs)
	// make starts over whenever an included file changes, and no stamp can catch up with an input from the future.
	if old, err := os.ReadFile(file); err == nil && bytes.Equal(old, rule) && slices.ContainsFunc(inputs, isFromTheFuture) {
		return nil
	}
	return replace(file, rule)
}

func isFromTheFuture(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.ModTime().After(time.Now())
}

// replace changes the file in one step, and leaves it no older than the directory that holds it.
func replace(file string, data []byte) error {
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
