// Package stored writes the steps of a program as bytes, for a package that is built ahead of time, and reads them back.
package stored

import (
	"bytes"
	"encoding/json"
	"reflect"
	"slices"

	"github.com/weft/weft/internal/base/fault"
	"github.com/weft/weft/internal/run/text"
)

// The fields of these types are in built packages, so they are never renamed.
type (
	list struct {
		Ops   []op
		Calls []call
	}
	op struct {
		Name   string
		Fields json.RawMessage
	}
	call struct {
		Op   int
		Site text.Site
	}
)

// Encode holds each distinct op once, however many calls have it.
func Encode(calls []*text.Call) ([]byte, error) {
	var all list
	places := map[*text.Step]int{}
	for _, c := range calls {
		place, met := places[c.Step]
		if !met {
			fields, err := encode(c.Step.Op)
			if err != nil {
				return nil, err
			}
			place = slices.IndexFunc(all.Ops, func(o op) bool { return o.Name == c.Step.Name() && bytes.Equal(o.Fields, fields) })
			if place < 0 {
				place, all.Ops = len(all.Ops), append(all.Ops, op{c.Step.Name(), fields})
			}
			places[c.Step] = place
		}
		all.Calls = append(all.Calls, call{place, c.Site})
	}
	return encode(all)
}

// Decode undoes Encode, and prepares the steps.
func Decode(data []byte) ([]text.Call, error) {
	decoded, err := decode(data, reflect.TypeFor[list]())
	if err != nil {
		return nil, err
	}
	all := decoded.(list)
	steps := make([]*text.Step, len(all.Ops))
	for i, o := range all.Ops {
		registered := text.Registered(o.Name)
		if registered == nil {
			return nil, fault.New(fault.ErrUnsupported, "the op %s is newer than this release of weft", o.Name)
		}
		fields, err := decode(o.Fields, registered)
		if err == nil {
			steps[i], err = text.Prepare(fields.(text.Op))
		}
		if err != nil {
			return nil, err
		}
	}
	calls := make([]text.Call, len(all.Calls))
	for i, c := range all.Calls {
		if c.Op < 0 || c.Op >= len(steps) {
			return nil, fault.New(fault.ErrInvalid, "a call names no op")
		}
		calls[i] = text.Call{Step: steps[c.Op], Site: c.Site}
	}
	return calls, nil
}
