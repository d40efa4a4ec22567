package broker

import (
	"slices"
	"testing"

	"github.com/tilewire/tilewire/internal/broker/redistest"
)

func (p *peer) follow(channel string) {
	p.Follow(channel, func(payload []byte) { p.config.Received(append([]byte(channel+" "), payload...)) })
}

func TestFollowedChannelsAreCountedAndOutliveARestart(t *testing.T) {
	t.Parallel()
	server := redistest.Start(t, redistest.Redis)
	ada := join(t, server.URL()+patient, "all#")
	ada.follow("kept")
	ada.follow("dropped")
	server.Await("kept 1 dropped 1", "pubsub", "numsub", "kept", "dropped")
	ada.Unfollow("dropped")
	server.Await("kept 1 dropped 0", "pubsub", "numsub", "kept", "dropped")
	server.Kill()
	ada.failure()
	server.Restart()
	server.Await("kept 1 dropped 0", "pubsub", "numsub", "kept", "dropped")
	for _, channel := range []string{"all#", "kept", "dropped", "all#"} {
		server.Do("publish", channel, "hi")
	}
	ada.until("they arrive in order", func() bool { return slices.Equal(ada.received, []string{"hi", "kept hi", "hi"}) })
}

func TestARefusedChannelCostsNoOther(t *testing.T) {
	t.Parallel()
	server := redistest.Start(t, redistest.Redis)
	server.Do("acl", "setuser", "default", "resetchannels", "&all#*", "&allowed")
	ada := join(t, server.URL()+patient, "all#")
	ada.follow("forbidden")
	server.Await("forbidden", "acl", "log")
	ada.follow("allowed")
	server.Await("allowed 1", "pubsub", "numsub", "allowed")
	ada.deliver(ada, 1)
	ada.until("the subscription has never ended", func() bool { return len(ada.states) == 1 })
}
