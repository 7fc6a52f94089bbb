package array

// An array of strings has one of two forms. Within a program its Data holds handles, as package text describes.
// Everywhere else it is spelled out: it has Strings, and no Data.

// FromStrings returns a spelled-out array that shares strings, whose length must fit the shape.
func FromStrings(strings []string, shape ...int) *Array {
	if strings == nil {
		strings = []string{}
	}
	return &Array{Type: Type{String, shape}, Strings: strings}
}

// NewSpelled is New, but spells out an array of strings.
func NewSpelled(t Type) *Array {
	if t.DType != String {
		return New(t)
	}
	const headerBytes = 16
	checked(t.Len() * headerBytes)
	return FromStrings(make([]string, t.Len()), t.Shape...)
}

// CopyElement stores element j of from, which has a's element type and form, as element i.
func (a *Array) CopyElement(i int, from *Array, j int) {
	if a.Strings != nil {
		a.Strings[i] = from.Strings[j]
		return
	}
	size := a.DType.Size()
	copy(a.Data[i*size:][:size], from.Data[j*size:])
}
