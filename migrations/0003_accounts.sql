-- Sign-in services, reset links and AI actions.

-- An IANA name. Reminders ring in it.
ALTER TABLE users ADD COLUMN time_zone TEXT;
