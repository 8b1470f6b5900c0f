package krm

// Derive returns what work makes of a document, calling it once for each key. The result lives as long as the document.
func Derive[K comparable, V any](d *Document, key K, work func() V) V {
	found, err := d.derived.Get(key, func() (any, error) { return work(), nil })
	if err != nil {
		panic(err) // work panicked for an earlier caller
	}
	return found.(V)
}
