package kpt

import (
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/factmill/factmill/internal/diag"
	"github.com/factmill/factmill/render/internal/krm"
	"github.com/factmill/factmill/render/internal/krmfn"
	"github.com/factmill/factmill/render/internal/validate"
)

// schemaCheck is the config of kubeconform or kubeval.
type schemaCheck struct {
	strict, ignoreMissing bool
	skipped               []string
}

func parseSchemaCheck(config *yaml.Node) (schemaCheck, error) {
	var check schemaCheck
	data := krm.Child(config, "data")
	for _, key := range krm.Keys(data) {
		var err error
		switch text := krm.Text(data, key); key {
		case "strict":
			check.strict, err = strconv.ParseBool(text)
		case "ignore_missing_schemas":
			check.ignoreMissing, err = strconv.ParseBool(text)
		case "skip_kinds":
			check.skipped = strings.Fields(strings.ReplaceAll(text, ",", " "))
		case "schema_location", "additional_schema_locations": // the schemas are built in, or come from CRDs
		default:
			return check, diag.Errorf(diag.Pos{}, "the config has no key %q", key).
				Suggest(key, []string{"additional_schema_locations", "ignore_missing_schemas", "schema_location", "skip_kinds", "strict"})
		}
		if err != nil {
			return check, diag.Errorf(diag.Pos{}, "%s must be true or false, but is %q", key, krm.Text(data, key)).Hintf(`write "true" or "false"`)
		}
	}
	return check, nil
}

// checkSchemas stands in for kubeconform and kubeval.
func (r *run) checkSchemas(in krmfn.Input) (krmfn.Output, error) {
	out := krmfn.Output{Items: in.Items}
	check, err := parseSchemaCheck(in.Config)
	if err != nil {
		return out, err
	}
	validator, err := r.withDefinitions(nil)
	if err != nil {
		return out, err
	}
	askedOutside, hint := r.crds == nil, ""
	for _, it := range r.items {
		resource := &krm.Resource{Root: it.root}
		if !slices.Contains(in.Items, it.root) || isKustomization(it.root, it.path) || it.isKptfile() ||
			slices.Contains(check.skipped, resource.Kind()) || slices.Contains(check.skipped, resource.APIVersion()+"/"+resource.Kind()) {
			continue
		}
		problems, known := validator.Check(it.root)
		if !known && !it.isForTools() && !askedOutside {
			askedOutside, r.usedOutside = true, true
			others, err := r.crds()
			if err != nil {
				return out, passedOn{err}
			}
			if validator, err = r.withDefinitions(others); err != nil {
				return out, err
			}
			problems, known = validator.Check(it.root)
		}
		if !known && !it.isForTools() && !check.ignoreMissing {
			problems = []validate.Problem{{
				Message: "there is no schema for " + resource.APIVersion() + " " + resource.Kind(),
				Hint:    "add its CustomResourceDefinition, list the kind in skip_kinds, or set ignore_missing_schemas",
			}}
		}
		for _, problem := range problems {
			if problem.Flaw == validate.UnknownField && !check.strict {
				continue
			}
			if hint == "" {
				hint = problem.Hint
			}
			out.Results = append(out.Results, krmfn.Result{
				Message: problem.Message, Severity: krmfn.Error, Field: problem.Path.String(), File: it.path,
				Resource: krmfn.Reference{APIVersion: resource.APIVersion(), Kind: resource.Kind(), Namespace: resource.Namespace(), Name: resource.Name()},
			})
		}
	}
	if len(out.Results) > 0 {
		return out, diag.Errorf(diag.Pos{}, "the schema check found %s", diag.Count(len(out.Results), "problem")).Hintf("%s", hint)
	}
	return out, nil
}

// withDefinitions returns a validator that knows the custom kinds of the whole package, and then those of others.
func (r *run) withDefinitions(others []*krm.Resource) (*validate.Validator, error) {
	var crds []*krm.Resource
	for _, it := range r.items {
		if resource := (&krm.Resource{Root: it.root, At: it.origin.at, Source: it.origin.document}); validate.IsDefinition(resource) {
			crds = append(crds, resource)
		}
	}
	validator, err := validate.New(nil)
	if err != nil {
		return nil, err
	}
	for _, crd := range append(crds, others...) {
		definition, err := validate.Define(crd)
		if err != nil {
			return nil, err
		}
		validator = validator.With(definition)
	}
	return validator, nil
}
