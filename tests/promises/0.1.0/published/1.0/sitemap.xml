<?xml version="1.0" encoding="UTF-8"?>
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
    <url>
         <loc>http://localhost/1.0/</loc>
         <lastmod>2026-12-29</lastmod>
    </url>
    <url>
         <loc>http://localhost/1.0/games/game/</loc>
         <lastmod>2026-12-29</lastmod>
    </url>
    <url>
         <loc>http://localhost/1.0/playtester-sheets/game/</loc>
         <lastmod>2026-12-29</lastmod>
    </url>
</urlset>