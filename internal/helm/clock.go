package helm

import (
	"text/template"
	"time"

	"github.com/Masterminds/sprig/v3"
)

// clockWorlds is enough to try every month, day of the month, weekday and hour.
const clockWorlds = 34

// now is long ago in the first world and far ahead in the second, so that comparing it with any date shows.
func (w *world) now() time.Time {
	if w.number < 2 {
		n := w.number
		return time.Date(1971+n*250, time.Month(2+n*9), 3+n*25, 4+n*19, 5+n*51, 6+n*41, n*987654321, time.UTC)
	}
	n := w.number - 2
	month, day := time.Month(1+n%12), 1+n%31 // the 29th to the 31st fall in May, June and July
	return time.Date(2024+n, month, day, n%24, n*7%60, n*11%60, n*31415926, time.UTC)
}

// clockFunctions returns sprig's functions that read the clock. Most do so only for an argument that is no time.
func (e *executor) clockFunctions() template.FuncMap {
	original := sprig.TxtFuncMap()
	inZone := original["dateInZone"].(func(string, any, string) string)
	round := original["durationRound"].(func(any) string)
	now := func(function string) time.Time { return e.consult(function, clockWorlds).now() }
	format := func(function, layout string, date any, zone string) string {
		switch date.(type) {
		case time.Time, *time.Time, int, int32, int64:
		default:
			date = now(function)
		}
		return inZone(layout, date, zone)
	}
	return template.FuncMap{
		"now":            func() time.Time { return now("now") },
		"date":           func(layout string, date any) string { return format("date", layout, date, "UTC") },
		"dateInZone":     func(layout string, date any, zone string) string { return format("dateInZone", layout, date, zone) },
		"date_in_zone":   func(layout string, date any, zone string) string { return format("date_in_zone", layout, date, zone) },
		"htmlDate":       func(date any) string { return format("htmlDate", time.DateOnly, date, "UTC") },
		"htmlDateInZone": func(date any, zone string) string { return format("htmlDateInZone", time.DateOnly, date, zone) },
		"ago": func(date any) string {
			var then time.Time
			switch date := date.(type) {
			case time.Time:
				then = date
			case int:
				then = time.Unix(int64(date), 0)
			case int64:
				then = time.Unix(date, 0)
			default:
				return "0s"
			}
			return now("ago").Sub(then).Round(time.Second).String()
		},
		"durationRound": func(span any) string {
			if then, ok := span.(time.Time); ok {
				span = int64(now("durationRound").Sub(then))
			}
			return round(span)
		},
	}
}
