//go:build !demo

package stock

import (
	"context"
	"log/slog"
	"net"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

// Where restocks come from, and the consumer group that all replicas join.
const (
	Topic = "restock"
	Group = "checkout"
)

// Kafka is one replica's membership of the consumer group.
type Kafka struct {
	client *kgo.Client
	hangUp context.CancelFunc
	log    *slog.Logger
}

// JoinGroup connects in the background, so a broker that is down holds up nothing. If
// this process dies without leaving, its partitions wait for sessionTimeout.
func JoinGroup(brokers []string, sessionTimeout time.Duration, log *slog.Logger) (*Kafka, error) {
	ctx, hangUp := context.WithCancel(context.Background())
	client, err := kgo.NewClient(
		kgo.WithContext(ctx),
		kgo.SeedBrokers(brokers...),
		kgo.ConsumerGroup(Group),
		kgo.ConsumeTopics(Topic),
		kgo.FetchIsolationLevel(kgo.ReadCommitted()),
		kgo.DisableAutoCommit(),    // which would commit what was fetched, and not what was done
		kgo.BlockRebalanceOnPoll(), // keep the partition until the message in hand is committed
		kgo.SessionTimeout(sessionTimeout),
		kgo.HeartbeatInterval(min(sessionTimeout/5, 3*time.Second)),
		kgo.WithHooks(connectLog{log}),
	)
	if err != nil {
		hangUp()
		return nil, err
	}
	return &Kafka{client, hangUp, log}, nil
}

// Close leaves the group, so that the other replicas take over at once.
func (k *Kafka) Close(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	k.client.AllowRebalance() // or leaving would wait for ever
	if err := k.client.LeaveGroupContext(ctx); err != nil {
		// Nothing is lost: the broker notices when the session times out.
		k.log.Warn("unreachable", "what", "kafka", "error", err)
	}
	k.hangUp()
	k.client.Close()
	return nil
}

// connectLog reports a broker that is down, which the client would retry in silence.
type connectLog struct{ log *slog.Logger }

func (l connectLog) OnBrokerConnect(_ kgo.BrokerMetadata, _ time.Duration, _ net.Conn, err error) {
	if err != nil {
		l.log.Warn("unreachable", "what", "kafka", "error", err)
	}
}
