package model

// Outline is what can be told of a model without compiling it, even if it cannot run.
type Outline struct {
	Metadata        Metadata
	Inputs, Outputs []Port
	// Overridable is that of an Overrider.
	Overridable []Port
	// Variables lists all that outlast a call, written or not.
	Variables []*Variable
	// Ops counts the ops that the results need, by the names that the model's format gives them.
	Ops      map[string]int
	Refusals []Refusal
}

// Refusal is an op that is not supported, perhaps with a reason, and the places that use it.
type Refusal struct {
	Op     string   `json:"op"`
	Reason string   `json:"reason,omitempty"`
	Places []string `json:"places"`
}

// Outliner is a Source, or the kind of its error for a model with ops that are not supported.
type Outliner interface{ Outline() Outline }

// Metadata is what a file says of its model. It has the fields of weft.Metadata.
type Metadata struct {
	Name            string            `json:"name,omitempty"`
	Description     string            `json:"description,omitempty"`
	Domain          string            `json:"domain,omitempty"`
	Version         int64             `json:"version,omitempty"`
	Producer        string            `json:"producer,omitempty"`
	ProducerVersion string            `json:"producer_version,omitempty"`
	Properties      map[string]string `json:"properties,omitempty"`
}
