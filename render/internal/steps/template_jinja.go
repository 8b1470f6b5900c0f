package steps

import "github.com/factmill/factmill/internal/diag"

// renderJinja returns the text of the template in file, which is relative to the project.
func renderJinja(call *Call, file string, variables templateVariables) ([]byte, error) {
	return nil, diag.Errorf(call.At, "this version of factmill cannot run Jinja2 templates")
}
