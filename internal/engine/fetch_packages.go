package engine

import (
	"context"
	"slices"

	"github.com/factmill/factmill/datasources"
	"github.com/factmill/factmill/internal/address"
	"github.com/factmill/factmill/internal/diag"
	"github.com/factmill/factmill/internal/project"
	"github.com/factmill/factmill/inventory"
)

// packageCensus is the remote packages that some targets use.
type packageCensus struct {
	// Census says why there may be more.
	datasources.Census
	uses []packageUse
}

type packageUse struct {
	datasources.User
	address address.Address
}

func mayBeRemote(app *project.App) bool {
	fixed, isFixed := app.Package.Constant()
	return !isFixed || address.IsRemote(fixed.Text())
}

// fetchPackages runs once the questions are settled, since an address may depend on their answers.
func (k *Keeper) fetchPackages(ctx context.Context, options FetchOptions, whole bool) error {
	census, err := k.packageCensus(ctx, options.Selection)
	if err != nil {
		return err
	}
	k.asker.ReportProblems(census.Census)
	var wanted []*datasources.Wanted
	byAddress := map[address.Address]*datasources.Wanted{}
	for _, use := range census.uses {
		w := byAddress[use.address]
		if w == nil {
			w = &datasources.Wanted{Address: use.address}
			wanted, byAddress[use.address] = append(wanted, w), w
		}
		w.Users, w.Refresh = append(w.Users, use.User), w.Refresh || options.Refresh && matchesAny(options.Names, use.App)
	}
	k.asker.FetchPackages(ctx, k.tree, wanted)
	if whole && !census.Partial && !k.failed() && ctx.Err() == nil {
		k.Report.Add(diag.Subject{}, k.asker.DropPackages(wanted))
	}
	return ctx.Err()
}

// packageCensus looks at the targets of the last census.
func (k *Keeper) packageCensus(ctx context.Context, s Selection) (all packageCensus, _ error) {
	if !slices.ContainsFunc(k.project.Apps, mayBeRemote) {
		return all, nil
	}
	perTarget := make([]packageCensus, len(k.selected))
	err := k.parallel(ctx, len(k.selected), func(i int) {
		failure := guarded(func() error { return k.findPackages(k.selected[i], s, &perTarget[i]) })
		perTarget[i].Doubt(diag.Subject{Target: k.selected[i].Name}, failure)
	})
	for _, part := range perTarget {
		all.Add(part.Census)
		all.uses = append(all.uses, part.uses...)
	}
	return all, err
}

func (k *Keeper) findPackages(target *inventory.Target, s Selection, census *packageCensus) error {
	facts, err := k.inventory.Facts(target)
	if err != nil {
		return err
	}
	apps, incomplete := facts.Apps()
	for _, app := range apps {
		block := k.project.Apps[app.Block]
		if !s.hasApp(app.Name) || !mayBeRemote(block) {
			continue
		}
		use := packageUse{User: datasources.User{Subject: diag.Subject{Target: target.Name, App: app.Name}, At: block.Package.Pos()}}
		env, text := facts.Env.In(app.Scope), ""
		on, err := block.When.Condition(env, true)
		if err == nil && on {
			text, err = packageText(block, env)
		}
		if err == nil && address.IsRemote(text) {
			if use.address, err = address.Parse(text, use.At); err == nil {
				census.uses = append(census.uses, use)
			}
		}
		census.Doubt(use.Subject, err)
	}
	return incomplete
}

// checkRefreshNames refuses a name that is no data block, no source, and no app with a remote package.
func (k *Keeper) checkRefreshNames(ctx context.Context, options FetchOptions) error {
	names := k.project.Sources.Names()
	err := checkGlobs("data block or source", options.Names, names)
	if err == nil || !slices.ContainsFunc(k.project.Apps, mayBeRemote) {
		return err
	}
	questions, err := k.census(ctx, options.Selection)
	if err != nil {
		return err
	}
	packages, err := k.packageCensus(ctx, options.Selection)
	if err != nil {
		return err
	}
	for _, use := range packages.uses {
		names = append(names, use.App)
	}
	if k.selected != nil && (questions.Partial || packages.Partial) {
		names = append(names, k.AppNames()...) // an answer that is still to come may give any of them an address
	}
	slices.Sort(names)
	return checkGlobs("data block, source or app with a remote package", options.Names, slices.Compact(names))
}
