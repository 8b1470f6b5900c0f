package jinja

import (
	"maps"
	"slices"
	"strings"

	"github.com/factmill/factmill/internal/diag"
)

// ParseFile is Parse for a whole file whose first line may change the syntax, as in Ansible:
//
//	#jinja2: trim_blocks: true, variable_start_string: "[[", variable_end_string: "]]"
func ParseFile(file, source string, syntax Syntax) (template *Template, err error) {
	const mark = "#jinja2:"
	at := diag.Pos{File: file}
	if rest, found := strings.CutPrefix(source, mark); found {
		at.Line = 1
		defer catch(&err, locateAt(at))
		var header string
		header, source, _ = strings.Cut(rest, "\n")
		syntax.read(&parser{tokens: scanExpression(diag.Pos{File: file, Line: 1, Column: len(mark) + 1}, header)})
		return Parse(diag.Pos{File: file, Line: 2}, source, syntax)
	}
	return Parse(at, source, syntax)
}

func (s *Syntax) read(p *parser) {
	flags := map[string]*bool{
		"trim_blocks": &s.TrimBlocks, "lstrip_blocks": &s.LStripBlocks, "keep_trailing_newline": &s.KeepTrailingNewline,
	}
	marks := map[string]*string{}
	for kind, d := range map[string]*Delimiters{"block": &s.Block, "variable": &s.Variable, "comment": &s.Comment} {
		marks[kind+"_start_string"], marks[kind+"_end_string"] = &d.Start, &d.End
	}
	for more := true; more; more = p.accept(",") {
		name := p.name()
		p.expect(":")
		setting := p.take()
		flag, isFlag := wordConstant(setting.text).(bool)
		switch text, _ := setting.literal.(string); {
		case flags[name.text] != nil && isFlag:
			*flags[name.text] = flag
		case flags[name.text] != nil:
			failAt(setting.at, "%s must be true or false, without quotes", name.text)
		case marks[name.text] != nil && text != "":
			*marks[name.text] = text
		case marks[name.text] != nil:
			failAt(setting.at, "%s must be text in quotes", name.text)
		default:
			names := append(slices.Sorted(maps.Keys(flags)), slices.Sorted(maps.Keys(marks))...)
			raise(diag.Errorf(name.at, "there is no setting %q", name.text).Suggest(name.text, names))
		}
	}
	p.close()
}
