"""What a server process needs: settings, access, queues, health, logs and metrics."""
