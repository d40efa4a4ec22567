package node

func (n *Node) watchMaps() error { return nil }
