"""From an API's uses to its idioms: sample, explore, weigh and select."""
