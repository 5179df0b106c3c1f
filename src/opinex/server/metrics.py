"""What the server tells Prometheus."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

_SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300)


class Metrics:
    def __init__(self) -> None:
        self.registry = own = CollectorRegistry()
        ProcessCollector(registry=own)
        self.requests = Counter("opinex_requests", "Requests to /v1/extract.", ["status"], registry=own)
        self.in_progress = Gauge("opinex_requests_in_progress", "Requests that run or wait.", registry=own)
        self.seconds = Histogram("opinex_request_seconds", "Time to a 200 answer.", buckets=_SECONDS, registry=own)
        self.texts = Counter("opinex_texts", "Texts that were read.", registry=own)
        self.triplets = Counter("opinex_triplets", "Triplets that were found.", registry=own)
