package stored

import (
	"encoding/json"
	"reflect"
	"strconv"

	"github.com/weft/weft/internal/base/array"
)

// The format is JSON, which names its fields and gives equal values equal bytes. (The bytes of encoding/gob depend on what
// the process has encoded before.) JSON's strings must be UTF-8 and ours need not be, so each is first escaped as in Go source.

func encode(value any) ([]byte, error) {
	escaped, err := mapStrings(reflect.ValueOf(value), escape)
	if err != nil {
		return nil, err
	}
	return json.Marshal(escaped.Interface())
}

// decode returns a value of type t.
func decode(data []byte, t reflect.Type) (any, error) {
	escaped := reflect.New(t)
	if err := json.Unmarshal(data, escaped.Interface()); err != nil {
		return nil, err
	}
	value, err := mapStrings(escaped.Elem(), unescape)
	return value.Interface(), err
}

func escape(s string) (string, error) {
	quoted := strconv.QuoteToASCII(s)
	return quoted[1 : len(quoted)-1], nil
}

func unescape(s string) (string, error) { return strconv.Unquote(`"` + s + `"`) }

// mapStrings returns a copy of v in which f has replaced every string. Its slices of bytes are aligned, as an array's must be.
func mapStrings(v reflect.Value, f func(string) (string, error)) (_ reflect.Value, err error) {
	var replace func(v reflect.Value)
	replace = func(v reflect.Value) {
		switch kind := v.Kind(); {
		case err != nil || !v.CanSet() || v.IsZero():
		case kind == reflect.String:
			var s string
			s, err = f(v.String())
			v.SetString(s)
		case kind == reflect.Pointer:
			own := reflect.New(v.Type().Elem())
			own.Elem().Set(v.Elem())
			v.Set(own)
			replace(v.Elem())
		case kind == reflect.Struct:
			for i := range v.NumField() {
				replace(v.Field(i))
			}
		case v.Type() == reflect.TypeFor[[]byte]():
			v.SetBytes(append(array.Alloc(v.Len())[:0], v.Bytes()...))
		case kind == reflect.Slice:
			v.Set(reflect.AppendSlice(reflect.MakeSlice(v.Type(), 0, v.Len()), v))
			for i := range v.Len() {
				replace(v.Index(i))
			}
		}
	}
	copied := reflect.New(v.Type()).Elem()
	copied.Set(v)
	replace(copied)
	return copied, err
}
