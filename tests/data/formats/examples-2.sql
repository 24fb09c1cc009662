CREATE TABLE entry (
    id INTEGER PRIMARY KEY, database TEXT NOT NULL, question TEXT NOT NULL, sql TEXT NOT NULL,
    today TEXT, history TEXT NOT NULL DEFAULT '[]', author TEXT NOT NULL DEFAULT '',
    time TEXT NOT NULL DEFAULT '', state TEXT NOT NULL DEFAULT 'approved'
);
CREATE TABLE change (
    id INTEGER PRIMARY KEY, database TEXT NOT NULL, action TEXT NOT NULL,
    author TEXT NOT NULL, time TEXT NOT NULL, before TEXT NOT NULL, after TEXT NOT NULL
);
PRAGMA user_version = 2;
INSERT INTO entry VALUES (
    1, '{database}', 'Kaç satış var?', 'SELECT 42', '2026-02-28', '[]', 'sales',
    '2026-02-28T09:00:00+00:00', 'approved'
);
