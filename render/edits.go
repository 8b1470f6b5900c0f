package render

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/factmill/factmill/internal/output"
	"github.com/factmill/factmill/internal/tree"
	"github.com/factmill/factmill/render/internal/edit"
	"github.com/factmill/factmill/render/internal/krm"
)

// EditsDir is the project's folder of kept hand edits.
const EditsDir = "edits"

type (
	// Edits is the kept changes of one variant.
	Edits = edit.Set
	// Change is one kept change.
	Change = edit.Change
)

// EditsFolder returns the name, in EditsDir, of the folder for a target's id. Any text can be an id.
func EditsFolder(targetID string) string {
	if output.CheckName(targetID) == nil && !strings.Contains(targetID, "%") {
		return targetID
	}
	var name []byte
	for i, c := range []byte(targetID) {
		// The first is always escaped, which also takes care of names such as nul.
		if i > 0 && ('a' <= c && c <= 'z' || '0' <= c && c <= '9' || c == '-' || c == '_') {
			name = append(name, c)
		} else {
			name = fmt.Appendf(name, "%%%02X", c)
		}
	}
	if output.CheckName(string(name)) != nil {
		return fmt.Sprintf("%%%%%x", sha256.Sum256([]byte(targetID)))
	}
	return string(name)
}

// EditsFile returns the path of the variant's kept edits.
func (v Variant) EditsFile() string {
	return EditsDir + "/" + EditsFolder(v.TargetID) + "/" + v.App + ".yaml"
}

// ReadEdits returns the variant's kept edits, if it has any.
func (v Variant) ReadEdits(files tree.Reader) (Edits, error) {
	if v.App == "" {
		return nil, nil
	}
	if kind, err := files.Kind(EditsDir); err != nil || kind != tree.Dir {
		return nil, err
	}
	return ReadEdits(files, v.EditsFile())
}

// ReadEdits returns the changes in an edit file, and none if there is no such file.
func ReadEdits(files tree.Reader, file string) (Edits, error) {
	if kind, err := files.Kind(file); err != nil || kind == tree.Absent {
		return nil, err
	}
	data, err := files.Read(file)
	if err != nil {
		return nil, err
	}
	return edit.Parse(file, data)
}

// flags select the variant on a command line.
func (v Variant) flags() string { return "-t " + shellWord(v.Target) + " -a " + shellWord(v.App) }

func shellWord(text string) string {
	if strings.ContainsAny(text, " '$&;()!#`[]{}~") {
		return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
	}
	return text
}

// EditedFile is a file of the output, or one that edits keep out of it, with the changes that bear on it.
type EditedFile struct {
	Path  string
	Edits Edits
}

// FilesOf divides a variant's edits among the files of its directory.
func FilesOf(edits Edits, directory output.Directory) []EditedFile {
	var files []EditedFile
	written := resourceIDs(directory.Resources())
	for _, file := range directory.Files {
		files = append(files, EditedFile{file.Path, edits.To(krm.ID(file.Resource), file.Path, written)})
	}
	for _, c := range edits {
		if c.RemovesSubject() {
			files = append(files, EditedFile{cmp.Or(c.Subject.File, output.FileName(output.ID(c.Subject.ID()))), Edits{c}})
		}
	}
	return files
}

func resourceIDs(ids []output.ID) []krm.ID {
	converted := make([]krm.ID, len(ids))
	for i, id := range ids {
		converted[i] = krm.ID(id)
	}
	return converted
}

// IsManifest reports whether a file that someone put in the output is meant to hold resources.
func IsManifest(path string, data []byte) bool { return edit.HoldsResources(path, data) }
