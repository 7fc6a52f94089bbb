package weft

import (
	"fmt"

	"github.com/weft/weft/internal/base/pretty"
)

// String prints the elements as nested lists, abridged if there are more than 1000.
func (t Tensor) String() string { return fmt.Sprint(t) }

// Format applies a verb to each element, as fmt does for slices. %+v also prints the dtype and shape.
func (t Tensor) Format(state fmt.State, verb rune) {
	var text string
	switch {
	case t.IsZero():
		text = "<absent>"
	case t.v.Traced():
		text = "<traced " + t.v.TypeText() + ">"
	case verb == 'v' && state.Flag('+'):
		text = t.v.Type().String() + "\n" + t.String()
	case verb == 's':
		text = t.String()
	default:
		text = pretty.Array(t.v.Array(), fmt.FormatString(state, verb))
	}
	_, _ = state.Write([]byte(text)) // a Formatter has no way to report an error
}
