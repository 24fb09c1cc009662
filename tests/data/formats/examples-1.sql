CREATE TABLE example (
    database TEXT, wording TEXT, question TEXT NOT NULL, sql TEXT NOT NULL,
    PRIMARY KEY (database, wording)
);
PRAGMA user_version = 1;
INSERT INTO example VALUES ('{database}', 'kaç satış var', 'Kaç satış var?', 'SELECT 42');
