package jinja

import "github.com/factmill/factmill/internal/diag"

// failure carries an error up to catch. Almost any operation of the language can fail and no template can handle a
// failure, so errors travel as panics, which never leave the package.
type failure struct {
	err error
	// foreign marks the error of a variable, which must come out as it went in.
	foreign bool
}

// catch turns a failure into *err, and gives it the position *at if it has none.
func catch(err *error, at *diag.Pos) {
	switch thrown := recover().(type) {
	case nil:
	case failure:
		*err = thrown.err
		if !thrown.foreign {
			*err = diag.Locate(thrown.err, *at)
		}
	default:
		panic(thrown)
	}
}

func raise(err error) { panic(failure{err: err}) }

// pass ends the render if reading a variable failed.
func pass(err error) {
	if err != nil {
		panic(failure{err: err, foreign: true})
	}
}

// problem makes a diagnostic for the place that is being worked on.
func problem(format string, args ...any) *diag.Diagnostic {
	return diag.Errorf(diag.Pos{}, format, args...)
}

func fail(format string, args ...any) { raise(problem(format, args...)) }

func failAt(at diag.Pos, format string, args ...any) { raise(diag.Errorf(at, format, args...)) }

// refuse reports something that Python's Jinja2 accepts and this package does not.
func refuse(what, hint string) { refuseAt(diag.Pos{}, what, hint) }

func refuseAt(at diag.Pos, what, hint string) {
	raise(diag.Errorf(at, "%s is not supported in Jinja2 templates", what).Hintf("%s", hint))
}
