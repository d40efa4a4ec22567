package node

func (n *Node) openAdmin() error { return nil }
