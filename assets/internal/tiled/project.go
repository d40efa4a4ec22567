package tiled

import "github.com/tilewire/tilewire/assets/internal/text"

// Project is a project file. Of all that it holds, only the defaults of its classes bear on a map.
type Project struct {
	Types []struct {
		Name    string     `json:"name"`
		Members Properties `json:"members"` // an enum has none
	} `json:"propertyTypes"`
}

// ParseProject parses a project file.
func ParseProject(data []byte) (*Project, error) {
	var p Project
	return &p, text.UnmarshalJSON(data, &p)
}
