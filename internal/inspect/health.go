package inspect

// Health is what keeps a node from serving players well. The zero value is sound.
type Health struct {
	DatabaseFailing bool `json:"databaseFailing,omitempty"`
	BusFailing      bool `json:"busFailing,omitempty"`
	CutOff          bool `json:"cutOff,omitempty"`       // others have the service that it lacks, so it has given its rooms up
	UnsavedRooms    int  `json:"unsavedRooms,omitempty"` // those whose save is failing or overdue
	BrokenRooms     int  `json:"brokenRooms,omitempty"`  // those that are shut because they keep failing
}
