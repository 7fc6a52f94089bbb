package tensorflow

import (
	"github.com/weft/weft/internal/base/array"
	"github.com/weft/weft/internal/load/tensorflow/variables"
)

// lookupTable makes a table of any kind. Its contents are two variables, which its initialiser or the checkpoint fills.
func (s *scope) lookupTable(v *vertex, in []value) []value {
	keyType, valueType := v.DType("key_dtype"), v.DType("value_dtype")
	keys, values := s.stored(v, "/keys", v.Type("key_dtype"), nil), s.stored(v, "/values", v.Type("value_dtype"), nil)
	if keys.table == nil {
		t := &variables.Table{Keys: keys.variable, Values: values.variable, Key: keyType, Value: array.Of(valueType)}
		if v.Defines("value_shape") {
			t.Value.Shape, _ = v.Shape("value_shape").Dims()
			if t.Value.Check() != nil {
				v.fail("its values need a fixed shape")
			}
		}
		for _, marker := range in { // A dense table marks its empty and deleted buckets with keys.
			if marker.literal == nil || !marker.literal.Equal(array.Of(keyType)) {
				v.Refuse("its empty and deleted keys must be constant scalars")
			}
			t.Markers = append(t.Markers, marker.literal)
		}
		if op := v.GetOp(); op != "HashTable" && op != "HashTableV2" {
			t.Clear()
		}
		keys.table, values.table = t, t
	}
	handle := s.static(keys.table)
	handle.resources = []*resource{keys, values}
	return []value{handle}
}

func (s *scope) tableFromFile(v *vertex, in []value) []value {
	return s.access(v, variables.Op{Rule: variables.FillFromFile(s.assets.read), Variables: 1, Writes: true}, in)
}
