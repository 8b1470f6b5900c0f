package remote

import (
	"cmp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/factmill/factmill/internal/diag"
)

func isExact(version string) bool {
	_, err := semver.StrictNewVersion(strings.TrimPrefix(version, "v"))
	return err == nil
}

// pickVersion returns the version that is spelled as wanted or, as Helm does, the highest in that range.
func pickVersion(versions []string, wanted string) (string, error) {
	if wanted != "" && slices.Contains(versions, wanted) {
		return wanted, nil
	}
	allowed, err := semver.NewConstraint(cmp.Or(wanted, "*"))
	if err != nil {
		return "", err
	}
	var known []*semver.Version
	for _, text := range versions {
		if version, err := semver.NewVersion(text); err == nil {
			known = append(known, version)
		}
	}
	slices.SortFunc(known, func(a, b *semver.Version) int { return cmp.Or(b.Compare(a), cmp.Compare(b.Original(), a.Original())) })
	newest := make([]string, len(known))
	for i, version := range known {
		if newest[i] = version.Original(); allowed.Check(version) {
			return version.Original(), nil
		}
	}
	return "", diag.Errorf(diag.Pos{}, "the chart has no version that matches %s", allowed).
		Hintf("it has %s", cmp.Or(diag.Enumerate(newest, 8), "none at all"))
}
