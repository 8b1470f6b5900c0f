package patch

//go:generate go run ../../../internal/tools/mergekeys mergekeys.go

// shape is an index into shapes. Zero stands for a type that has no merged list inside, or is unknown.
type shape uint16

// field says how a strategic merge treats one key of a map.
type field struct {
	name   string
	shape  shape // of the map, or of the list's items
	merged bool  // a list that is merged, not replaced
	// key tells the items apart. It is empty for a list of scalars.
	key string
	// secondKey tells apart items with one key, and counts as secondDefault where it is left out.
	secondKey, secondDefault string
}

func (s shape) field(name string) field {
	for i := range shapes[s] {
		if shapes[s][i].name == name {
			return shapes[s][i]
		}
	}
	return field{name: name}
}
