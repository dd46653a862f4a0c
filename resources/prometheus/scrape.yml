# Add this job to prometheus.yml, with one target for each host that runs `loadline-cli serve`.
scrape_configs:
  - job_name: loadline
    # The same as the exporter's --interval, so that each reading covers the time between two scrapes.
    scrape_interval: 5s
    static_configs:
      - targets:
          - 127.0.0.1:9742
