name: shop queries
setup: |
  CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT, city TEXT);
  CREATE TABLE products (id INTEGER PRIMARY KEY, name TEXT, price REAL);
  CREATE TABLE orders (id INTEGER PRIMARY KEY, customer_id INTEGER, product_id INTEGER,
    quantity INTEGER, ordered_on TEXT /* YYYY-MM-DD */, shipped_on TEXT /* NULL until shipped */);
  INSERT INTO customers VALUES (1, 'Amara', 'Leeds'), (2, 'Bruno', 'Porto'), (3, 'Chen', 'Leeds'),
    (4, 'Dalia', 'Graz'), (5, 'Emil', 'Porto'), (6, 'Farah', 'Leeds');
  INSERT INTO products VALUES (1, 'Kettle', 35), (2, 'Lamp', 24.5), (3, 'Rug', 120), (4, 'Mug', 6),
    (5, 'Mirror', 50);
  INSERT INTO orders VALUES
    (1, 1, 1, 1, '2031-01-05', '2031-01-07'), (2, 1, 4, 6, '2031-02-28', '2031-03-02'),
    (3, 2, 3, 1, '2031-03-01', '2031-03-04'), (4, 3, 2, 2, '2031-03-15', NULL),
    (5, 3, 4, 4, '2031-03-31', '2031-04-01'), (6, 3, 4, 1, '2031-04-01', NULL),
    (7, 5, 1, 2, '2031-04-12', NULL), (8, 2, 2, 3, '2030-03-20', '2030-03-22');
cases:
  - question: List the names of the customers in Leeds.
    sql: SELECT name FROM customers WHERE city = 'Leeds'
  - question: How many orders have not been shipped?
    sql: SELECT COUNT(*) FROM orders WHERE shipped_on IS NULL
  - question: List the names of the three dearest products, dearest first.
    sql: SELECT name FROM products ORDER BY price DESC LIMIT 3
  - question: Give each city and its number of customers.
    sql: SELECT city, COUNT(*) FROM customers GROUP BY city
  - question: List the ids of the orders that were placed in March 2031.
    sql: SELECT id FROM orders WHERE ordered_on LIKE '2031-03-%'
  - question: List the names of the customers who have never ordered.
    sql: SELECT name FROM customers WHERE id NOT IN (SELECT customer_id FROM orders)
  - question: List the names of the products that cost more than the average product.
    sql: SELECT name FROM products WHERE price > (SELECT AVG(price) FROM products)
  - question: List the names of the customers who have ordered a 'Mug', each once.
    sql: >
      SELECT DISTINCT c.name FROM customers c JOIN orders o ON o.customer_id = c.id
      JOIN products p ON p.id = o.product_id WHERE p.name = 'Mug'
  - question: For each customer who has ordered, give the name and the total spent, highest first.
    sql: >
      SELECT c.name, SUM(o.quantity * p.price) FROM customers c
      JOIN orders o ON o.customer_id = c.id JOIN products p ON p.id = o.product_id
      GROUP BY c.id ORDER BY 2 DESC
  - question: Give every product's name and the number of units ordered, with 0 where none were.
    sql: >
      SELECT p.name, COALESCE(SUM(o.quantity), 0) FROM products p
      LEFT JOIN orders o ON o.product_id = p.id GROUP BY p.id
